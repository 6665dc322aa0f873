"""What people are asked, whether in a browser, a terminal or a spreadsheet."""
