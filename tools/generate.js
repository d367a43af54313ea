// Runs each SDK's generator. With --check, each fails if what it writes is stale.

import "../clients/cpp/scripts/generate.js";
import "../clients/csharp/Tools~/generate.mjs";
import "../clients/js/scripts/generate.js";
