{{ sampled_keys('right') }}
