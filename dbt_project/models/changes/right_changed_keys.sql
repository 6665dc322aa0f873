{{ record_keys('right', ref('right_changes')) }}
