"""How particles meet solids: contacts, two-way coupling and collision detection."""
