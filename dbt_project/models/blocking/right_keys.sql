{{ record_keys('right') }}
