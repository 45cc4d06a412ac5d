"""User logs, the EventLog and nodes logs, in text, XML and JSON."""
