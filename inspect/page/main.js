import './actions.js';
import './clients.js';
import './controls.js';
import './copy.js';
import './entity.js';
import './resources.js';
import './spawn.js';
import './states.js';
import './status.js';
import './storage.js';
import './systems.js';
import './tabs.js';
import './timeline.js';
import './tree.js';
import './treeinput.js';
import {visit} from './view.js';

visit();
