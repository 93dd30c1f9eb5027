"""The review page, and the server that shows it the photos and saves its corrections."""
