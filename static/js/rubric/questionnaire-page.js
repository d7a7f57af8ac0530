/** Writing a study's questionnaire. */

import { Editor } from "./editor.js";
import { previewQuestions } from "./questionnaire-preview.js";

new Editor(previewQuestions, { asksOfCandidates: false });
