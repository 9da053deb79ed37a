"""The styles and scripts of each shared component. `render` includes a file only once."""

BASE = ("base.css", "dice.js", "keys.js")
TABLES = (*BASE, "datatable.css", "report.css", "datatable.js")  # the macros in parts.html
SEATS = (*BASE, "table.css", "seat.css", "table.js")
FELT = (*SEATS, "scene.js")  # the `felt` macro, and `playGame`
VIEWER = (*FELT, "viewer.css", "picker.js", "commentary.js", "viewer.js", "address.js")
