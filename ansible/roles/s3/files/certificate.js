// Prints a new private key and a certificate signed with it, as PEM. It runs in the stack's Java,
// because a host or an image may have no OpenSSL.
function pem(label, bytes) {
  var text = java.util.Base64.getMimeEncoder(64, "\n".getBytes()).encodeToString(bytes);
  print("-----BEGIN " + label + "-----\n" + text + "\n-----END " + label + "-----");
}

var CENTURY_SECONDS = 100 * 365 * 24 * 3600;
var keys = new Packages.sun.security.tools.keytool.CertAndKeyGen("EC", "SHA256withECDSA");
keys.generate(256);
var name = new Packages.sun.security.x509.X500Name("CN=harness");
pem("PRIVATE KEY", keys.getPrivateKey().getEncoded());
// It is valid from 1970, so that setting the clock back does not stop the store.
pem("CERTIFICATE", keys.getSelfCertificate(name, new java.util.Date(0), 2 * CENTURY_SECONDS).getEncoded());
