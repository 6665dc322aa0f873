{{ changed_lines('right') }}
