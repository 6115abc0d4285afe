import { testApps } from './suite.ts';

testApps(['assistant-ui', 'deep-chat']);
