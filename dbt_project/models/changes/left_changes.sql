{{ changed_lines('left') }}
