select second_of(getvariable('due_since')) as since;
