{{ sampled_keys('left') }}
