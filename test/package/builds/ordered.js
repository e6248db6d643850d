import "rollroom/libraries";
import "./page.js";
