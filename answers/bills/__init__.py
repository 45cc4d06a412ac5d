"""Usage priced: the rates, a period's bill, and what closed bills leave to be adjusted."""
