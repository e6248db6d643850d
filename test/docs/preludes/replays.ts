export declare const ding: HTMLAudioElement;
