// What the code around a region needs to reach the region's inputs and outputs.
#ifndef APPROXCC_VALUES_H
#define APPROXCC_VALUES_H

#ifdef __CUDACC__
#define APPROXCC_INLINE __host__ __device__ __forceinline__
#else
#define APPROXCC_INLINE inline
#endif

// Declared only, so that code that has no 16-bit numbers need not include their headers.
struct __half;
struct __nv_bfloat16;

namespace approxcc {

template <class First, class Second> struct IsSame {
  static constexpr bool value = false;
};
template <class Type> struct IsSame<Type, Type> {
  static constexpr bool value = true;
};

template <class Type> struct WithoutConst {
  using Result = Type;
};
template <class Type> struct WithoutConst<const Type> {
  using Result = Type;
};

/// Room for a function's result that runs none of its constructors.
template <class Type> union Blank {
  APPROXCC_INLINE constexpr Blank() : nothing() {}

  char nothing;
  typename WithoutConst<Type>::Result value;
};

template <class Type> APPROXCC_INLINE double widened(const Type& value, const void*) {
  return static_cast<double>(value);
}
template <class Type> APPROXCC_INLINE double widened(const Type& value, const __half*) {
  return __half2float(value);
}
template <class Type> APPROXCC_INLINE double widened(const Type& value, const __nv_bfloat16*) {
  return __bfloat162float(value);
}

/// Any number, enumeration or 16-bit float as a double.
template <class Type> APPROXCC_INLINE double valueOf(const Type& value) {
  return ::approxcc::widened(value, &value);
}

/// Stores to an integer or an enumeration, whose type generated code may be unable to name.
template <class Type> APPROXCC_INLINE constexpr void store(Type& target, long long value) {
  target = static_cast<Type>(value);
}

/// A member that generated code may not name, because it is private or inherited.
template <class Member, class Object> APPROXCC_INLINE Member& member(const Object& object, long offset) {
  const char* bytes = reinterpret_cast<const char*>(__builtin_addressof(object));
  return *reinterpret_cast<Member*>(const_cast<char*>(bytes) + offset);
}

/// Whether two arrays overlap in none of some pairs of their elements. It is given the pair whose first lies lowest
/// against its second, and the one whose first lies highest.
template <class A, class B, class C, class D>
APPROXCC_INLINE bool apart(const A& lowFirst, const B& lowSecond, const C& highFirst, const D& highSecond) {
  using Address = unsigned long long;
  return reinterpret_cast<Address>(&lowFirst) >= reinterpret_cast<Address>(&lowSecond) + sizeof(B) ||
         reinterpret_cast<Address>(&highFirst) + sizeof(C) <= reinterpret_cast<Address>(&highSecond);
}

/// Not constexpr: in a lambda, nvcc would fold it to true for any two references that are captured.
template <class First, class Second> APPROXCC_INLINE bool apart(const First& first, const Second& second) {
  if (sizeof(First) != sizeof(Second)) return ::approxcc::apart(first, second, first, second);
  return static_cast<const void*>(&first) != static_cast<const void*>(&second);
}

/// Stands in for a recorded call in an instantiation that is not recorded.
class Unrecorded {
public:
  APPROXCC_INLINE constexpr bool pending() const { return isPending; }
  APPROXCC_INLINE constexpr void finish() { isPending = false; }

private:
  bool isPending = true;
};

} // namespace approxcc

#undef APPROXCC_INLINE

#endif
