const SECRET_NAMES = [
  /^\.env(rc)?$|\.env$/,
  /^\.env[._-](?!(.*\.)?(example|sample|template|dist)$)/,
  /\.(pem|key|p12|pfx|jks|keystore|kdbx|ppk|tfstate)$/,
  /^id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$)/,
  /^\.(ssh|gnupg|aws|azure|kube|docker|config|reach)$/,
  /^\.(npmrc|pypirc|netrc|pgpass|my\.cnf|htpasswd|git-credentials|dev\.vars|\w+_history)$/,
  /^\.?(credentials|secrets?)(\.(json|ya?ml|toml))?$/,
];
const SECRET_NAME = new RegExp(SECRET_NAMES.map((pattern) => pattern.source).join('|'));

/** A name as the most forgiving file system reads it: any case, and on Windows `.env.` or `.env::$DATA`. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/:.*|(?<![. ])[. ]+$/g, '');
}

/** Whether files and folders of this name hold credentials by convention. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(plainName(name));
}
