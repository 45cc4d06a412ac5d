-- One row per typed line of NegotiatorLog, or of MatchLog alone.
create or replace view negotiator_events as from negotiator_lines('stored_negotiator');
