"""Results to text, JSON, CSV, Markdown, LaTeX, HTML and sheets. Nothing here knows a formula."""
