import { testApps } from './suite.ts';

testApps(['gradio', 'streamlit', 'llama-cpp']);
