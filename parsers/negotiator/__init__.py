"""NegotiatorLog and MatchLog."""
