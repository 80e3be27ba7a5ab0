"""How particles meet solids: contacts, two-way coupling, collisions and the pressure in gaps."""
