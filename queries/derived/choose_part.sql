set variable wanted = {part: $part, events: $events};
