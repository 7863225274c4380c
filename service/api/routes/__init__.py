"""Each module here holds routes, which `routing.all_routes` finds."""
