"""What the widgets are drawn with: colours, scale, the pen, symbols and standard controls."""
