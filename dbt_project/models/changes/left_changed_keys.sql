{{ record_keys('left', ref('left_changes')) }}
