// Writes text with a trained model, a byte at a time.
#pragma once

#include "model.cuh"

/// At temperature 0 it is the likeliest byte.
inline unsigned char drawByte(const std::vector<float>& logits, double temperature, harness::Bits& random) {
  const auto likeliest = std::max_element(logits.begin(), logits.end());
  if (temperature == 0) return static_cast<unsigned char>(likeliest - logits.begin());
  std::vector<double> cumulative;
  double sum = 0;
  for (const float logit : logits) cumulative.push_back(sum += std::exp((logit - *likeliest) / temperature));
  const auto drawn = std::upper_bound(cumulative.begin(), cumulative.end() - 1, random.uniform() * sum);
  return static_cast<unsigned char>(drawn - cumulative.begin());
}

/// The prompt, and `length` more bytes. The model's batch must be 1.
inline std::string continueText(Model& model, int context, std::string text, int length, double temperature,
                                int seed) {
  harness::Bits random(seed);
  for (int i = 0; i < length; ++i) {
    const int known = static_cast<int>(std::min<size_t>(text.size(), context));
    Batch window(text.end() - known, text.end());
    window.resize(context + 1); // Attention is causal, so the padding changes nothing before it.
    model.predict(window);
    text += static_cast<char>(drawByte(model.logits(known - 1), temperature, random));
  }
  return text;
}
