"""Read CF NetCDF. `dataset` opens a file, `places` cuts it to one place, `series` reads values."""
