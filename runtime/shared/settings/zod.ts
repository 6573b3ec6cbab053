// The build makes this one file that holds zod. Loading zod's own hundred files would take a fifth of a program's start.
export { z } from 'zod';
