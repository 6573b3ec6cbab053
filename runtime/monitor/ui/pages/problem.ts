import { layout, type PageRequest } from '../layout.js';
import { note, type Html } from '../parts.js';

export function problemPage(request: PageRequest, message: string): Html {
  return layout(request, 'Not available', 'Not available', note(message));
}
