{{ changed_keys('left') }}
