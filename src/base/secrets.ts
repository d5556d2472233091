import { anyOf } from "./globs.ts"

const SECRET = anyOf(
  ".env .env.* .env-* .env_* .envrc *.env .dev.vars local_settings.py auth.json *.tfvars *.tfstate* *kubeconfig",
  "*.pem *.key *.p8 *.p12 *.pfx *.jks *.keystore *.gpg *.kdbx id_rsa* id_dsa* id_ecdsa* id_ed25519*",
  ".npmrc .pypirc .netrc .pgpass .htpasswd .git-credentials opencode.json opencode.jsonc",
)
const SECRET_FOLDER = anyOf(".ssh .aws .gnupg .kube .secrets")
const TEMPLATE = anyOf("*.example *.example.* *.sample *.template *.dist *.pub")

/** Source code and prose have these words in their names too, so they count only for data. */
export const SECRET_WORDS = anyOf(
  "*secret* *credential* *password* *api[-_]key* *apikey* *private[-_]key* *service[-_]account* *serviceaccount*",
  "key.* keys.* token token.*",
)
const DATA = /^\.?[^.]+$|\.(json|ya?ml|toml|ini|conf|cfg|properties|xml|txt|csv)$/i

/** The one rule for which files may hold keys. Their text goes into no diff, and onto no line unless it is committed. */
export function isSecretFile(path: string): boolean {
  const parts = path.split(/[/\\]/)
  const name = parts.at(-1) ?? ""
  if (TEMPLATE.test(name)) return false
  return (
    SECRET.test(name) || parts.some((part) => SECRET_FOLDER.test(part)) || (SECRET_WORDS.test(name) && DATA.test(name))
  )
}
