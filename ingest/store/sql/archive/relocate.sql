update archive_files set folder = $folder;
