"""What the widgets are drawn with: colours, scale, the pen, symbols and standard controls.

Lengths are in design pixels: the pixels of a 1366 x 768 screen, which `Theme` scales to the actual
window.
"""
