detach database if exists {copy};
