"""Signs people in: users, guests, tokens and two-factor sign-in."""
