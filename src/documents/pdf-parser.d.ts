/** It is imported only for its effect, and pdf.js ships no types for it. */
declare module 'pdfjs-dist/legacy/build/pdf.worker.mjs';
