"""Signs people in: users, guests, tokens, recovery codes and two-factor sign-in."""
