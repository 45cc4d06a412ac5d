set variable {name} = $value;
