"""Pages, summaries and plots."""
