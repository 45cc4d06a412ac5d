select epoch(max(time)) as latest from raw_negotiator;
