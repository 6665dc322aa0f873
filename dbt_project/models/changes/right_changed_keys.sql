{{ changed_keys('right') }}
