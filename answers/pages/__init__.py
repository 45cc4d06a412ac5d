"""What each web page shows, as plain data, and only as much of it as its viewer may see."""
