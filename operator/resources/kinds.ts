// These are Brazier's own kinds of object.
import { defineKind } from '../kubernetes/kinds.js';
import type { BrazierApplication } from './application.js';
import type { ScheduledApplication } from './scheduled-application.js';

export const GROUP = 'brazier.dev';
export const VERSION = 'v1alpha1';

const API_VERSION = `${GROUP}/${VERSION}`;

export const APPLICATIONS = defineKind<BrazierApplication>(API_VERSION, 'BrazierApplication');
export const SCHEDULED_APPLICATIONS = defineKind<ScheduledApplication>(API_VERSION, 'ScheduledBrazierApplication');
