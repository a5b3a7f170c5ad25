"""What the models have cost: one report, shown as a chart, a table or JSON."""
