"""The experiments of van der Waa, van Diggelen, Neerincx and Raaijmakers (ICAART 2018)."""
