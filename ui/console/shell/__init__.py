"""The window and all that frames the panels: menus, bars, dialogs, the away view and sound."""
