// Package sdktest has the tests in which the providers' own SDKs read what the codecs write.
// They are apart so that the codecs' other tests and fuzz targets build without the SDKs.
package sdktest
