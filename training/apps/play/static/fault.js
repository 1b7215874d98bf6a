// The page of a game that cannot be shown, from which the others can still be reached.
"use strict";

show("fault", data.fault);
drawGames();
