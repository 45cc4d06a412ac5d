select key[length($prefix) + 1:] as id, value as state
from checkpoints where starts_with(key, $prefix);
