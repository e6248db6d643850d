export const secret = "a secret for the manual";
export const authorize = () => true;
