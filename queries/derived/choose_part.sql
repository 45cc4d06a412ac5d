set variable wanted = {
    part: $part, first_hour: $first_hour, events: $events, lane: $lane, lanes: $lanes
};
