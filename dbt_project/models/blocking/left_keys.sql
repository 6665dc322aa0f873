{{ record_keys('left') }}
